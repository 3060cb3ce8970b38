// Gives a Node grader the variables that are too big for the kernel to pass.
// They are answered for but not listed, so child processes still start.
const { readFileSync } = require("fs");

const files = JSON.parse(process.env.TRAP_LARGE_VARIABLES || "{}");
const isLarge = (name) => Object.prototype.hasOwnProperty.call(files, name);

process.env = new Proxy(process.env, {
  get: (env, name) => (isLarge(name) ? readFileSync(files[name], "utf8") : env[name]),
  has: (env, name) => isLarge(name) || name in env,
  set: (env, name, value) => Reflect.set(env, name, value),
});
