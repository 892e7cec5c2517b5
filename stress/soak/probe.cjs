// Loaded into each gate. When PID.wanted appears, it collects the garbage, and says in PID.heap how much is left,
// and how much V8 holds for it.
const fs = require("node:fs");

const wanted = `${process.pid}.wanted`;

function answerIfAsked() {
  if (!fs.existsSync(wanted)) return;
  const v8 = require("node:v8");
  v8.setFlagsFromString("--expose-gc");
  const collect = require("node:vm").runInNewContext("gc");
  // Buffers go in the second.
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  // V8 goes on compiling for tens of thousands of requests, and that is no leak.
  const { code_and_metadata_size: compiled, bytecode_and_metadata_size: bytecode } = v8.getHeapCodeStatistics();
  const code = compiled + bytecode;
  fs.writeFileSync(wanted, JSON.stringify([heapUsed + external - code, v8.getHeapStatistics().total_physical_size]));
  fs.renameSync(wanted, `${process.pid}.heap`);
}

setInterval(answerIfAsked, 500).unref();
// `decide` may wait for its input without letting a timer or a signal in.
const { readSync } = fs;
fs.readSync = (file, ...rest) => {
  if (file === 0) answerIfAsked();
  return readSync(file, ...rest);
};
