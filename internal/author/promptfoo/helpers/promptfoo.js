// Reads the result of an assertion by promptfoo's rules. The js checks of traptask.yaml include this file.

function assert(test, { threshold, config, parse, not = false } = {}) {
  const context = { vars, config, test: { vars }, metadata: data.metadata, providerResponse: { ...data, output } };
  let result;
  try {
    result = test(parse ? parsed(output) : output, context);
  } catch (error) {
    return { pass: false, reason: String(error) };
  }
  if (typeof result === "number") {
    const pass = threshold === undefined ? result > 0 : result >= threshold;
    return { pass: pass !== not, reason: `it gave ${result}` };
  }
  if (typeof result === "boolean") return { pass: result !== not, reason: result === not ? `it gave ${result}` : "" };
  if (typeof result?.pass === "boolean" && typeof result.reason === "string") return { pass: result.pass !== not, reason: result.reason };
  return { pass: false, reason: `it gave ${JSON.stringify(result)}, and not true, false, a number, or pass with a reason` };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

// containsJSON takes an object with bare keys too, as promptfoo does.
function containsJSON(output) {
  return /\{\s*(?:\}|(?:"[^"]*"|'[^']*'|\w+)\s*:[^]*\})/.test(asText(output));
}
