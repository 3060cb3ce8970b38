// Calls the JavaScript of a promptfoo config as promptfoo would: its providers, its prompts and, as a program, its assertions.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const here = fileURLToPath(import.meta.url);
const root = resolve(dirname(here), "CONFIG_FOLDER");

// useTsx finds the loader that promptfoo reads TypeScript with. Without it, Node's own takes only the simplest files.
async function useTsx(file) {
  const programs = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => [join(dir, "tsx"), join(dir, "promptfoo")]);
  for (const from of [file, ...programs.filter(existsSync).map((program) => realpathSync(program))]) {
    try {
      return await import(pathToFileURL(createRequire(from).resolve("tsx")));
    } catch {}
  }
}

async function load(path, name) {
  const file = resolve(root, path);
  process.chdir(root);
  if (/ts$/.test(file)) await useTsx(file);
  const module = await import(pathToFileURL(file));
  const found = name ? (module[name] ?? module.default?.[name]) : (module.default?.default ?? module.default);
  if (found === undefined) throw new Error(`${path} exports no ${name || "default"}`);
  return found;
}

const promptOf = ({ input, messages }) => (messages.length > 1 ? JSON.stringify(messages) : input);

const withEnv = (config) => JSON.parse(JSON.stringify(config), (_, value) =>
  typeof value === "string" ? value.replace(/\{\{\s*env\.(\w+)\s*\}\}/g, (_, name) => process.env[name] ?? "") : value);

export async function provider(path, name, config) {
  const found = await load(path, name);
  const isClass = typeof found === "function" && (found.prototype?.callApi || /^class\b/.test(String(found)));
  const made = isClass ? new found({ id: path, config: withEnv(config) }) : found;
  return async (_, request) => {
    const context = { vars: request.vars, test: { vars: request.vars } };
    const { output, error, ...rest } = await (made.callApi ?? made).call(made, promptOf(request), context);
    if (error) throw new Error(error);
    return { ...rest, answer: output };
  };
}

export async function prompt(path, name) {
  const build = await load(path, name);
  return async (_, { vars }) => {
    const made = await build({ vars, provider: {}, config: {} });
    const text = made?.prompt ?? made;
    const messages = typeof text === "string" ? parsed(text) : text;
    const fill = (part) => String(part).replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name) => vars[name] ?? whole);
    if (!Array.isArray(messages) || !messages[0]?.role) return fill(text);
    return messages.map(({ role, content }) => ({ role: role === "developer" ? "system" : role, content: typeof content === "string" ? fill(content) : content }));
  };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const readJSON = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

function verdict(result, { threshold, not = false }) {
  if (typeof result === "number") return { pass: (threshold === undefined ? result > 0 : result >= threshold) !== not, reason: `it gave ${result}` };
  if (typeof result === "boolean") return { pass: result !== not };
  if (typeof result?.pass === "boolean" && typeof result.reason === "string") return { pass: result.pass !== not, reason: result.reason };
  return { pass: false, reason: `it gave ${JSON.stringify(result)}` };
}

async function assert(path, name, rules) {
  const print = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const manifest = JSON.parse(process.env.TRAPTASK_MANIFEST);
  const vars = readJSON(join(manifest.inputs_dir, "vars.json"));
  const data = readJSON(join(manifest.outputs_dir, "data.json"));
  const text = readFileSync(manifest.run.stdout, "utf8").replace(/\n$/, "");
  const output = rules.parse ? parsed(text) : text;
  const context = { vars, config: rules.config, test: { vars }, metadata: data.metadata, providerResponse: { ...data, output } };
  const test = await load(resolve(path), name);
  let result;
  try {
    result = verdict(await test(output, context), rules);
  } catch (error) {
    result = { pass: false, reason: String(error) };
  }
  print(JSON.stringify(result), () => process.exit(0));
}

if (process.argv[1] === here) {
  assert(process.argv[2], process.argv[3], JSON.parse(process.argv[4])).catch((error) => {
    console.error(String(error).replaceAll("\n", "\n  "));
    process.exit(1);
  });
}
