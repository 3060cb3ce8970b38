// Logs whether each of the task's test files reached its end, and how. Node takes one that exits early with 0 for a pass.
const fs = require('node:fs');
const path = require('node:path');

const listed = (name) => fs.readFileSync(path.join(__dirname, name), 'utf8').split('\n').filter(Boolean);
const log = (event, name) => fs.appendFileSync(path.join(__dirname, 'log'), `${event} ${name}\n`);

const main = path.resolve(process.argv[1] ?? '.');
const startsOthers = process.execArgv.includes('--test');

// A test may start a program of the task's, and want it to fail.
const isNested = 'TRAP_TESTS_IN_SCRIPT' in process.env;

if (!startsOthers && !isNested && require('node:worker_threads').isMainThread && listed('tests').includes(main)) {
  let ranOut = false;
  process.env.TRAP_TESTS_IN_SCRIPT = '1';
  log('started', process.pid);
  process.on('beforeExit', () => {
    ranOut = true;
  });
  process.on('exit', (status) => {
    const { stack } = new Error();
    const wasAsked = stack.includes(main) || stack.includes('node:internal/test_runner');
    const bySolution = listed('solution').some((file) => stack.includes(file));
    if (status !== 0 || (!bySolution && (ranOut || wasAsked))) {
      log(status === 0 ? 'passed' : 'failed', path.basename(main));
      log('ended', process.pid);
    }
  });
}
