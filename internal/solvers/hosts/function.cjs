// Serves a function to tp, as a persistent program. The arguments are its file, its name, and whether cases are conversations.
const [file, name, converses] = process.argv.splice(1);
const reply = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

function refuse(message) {
  console.error(message);
  process.exit(1);
}

async function load() {
  const module = await import(require("node:url").pathToFileURL(file));
  for (const top of [module, module.default]) {
    const parts = name.split(".");
    const owner = parts.slice(0, -1).reduce((found, part) => found?.[part], top);
    const found = owner?.[parts.at(-1)];
    if (typeof found !== "function") continue;
    if (converses === "true" && /^[^(,]*(\(\s*\w*\s*\)|=>)/.test(String(found))) {
      refuse("the task has conversations, and the function would not see their history; add a second parameter, such as {messages}");
    }
    return found.bind(owner);
  }
  refuse(`${file} exports no function ${name}`);
}

async function replyFor(result) {
  if (typeof result?.next === "function" || result?.[Symbol.asyncIterator]) {
    let text = "";
    for await (const piece of result) text += piece;
    return { answer: text };
  }
  if (result === undefined || result === null) return { error: `the function returned ${result}` };
  return typeof result === "object" && "answer" in result ? result : { answer: result };
}

async function main() {
  const answer = await load();
  let rest = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const text of lines) {
      const request = JSON.parse(text);
      const { id } = request;
      let line;
      try {
        line = JSON.stringify({ ...(request.probe ? {} : await replyFor(await answer(request.input, request))), id });
      } catch (error) {
        line = JSON.stringify({ id, error: String(error?.stack ?? error) });
      }
      await new Promise((sent) => reply(`\n${line}\n`, sent));
    }
  }
  process.exit(0);
}

main().catch(refuse);
