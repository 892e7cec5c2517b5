// A small service. Started as "stuck" it stays unhealthy; as "broken" it dies just after it has started.
import { createServer } from "node:http";

const mode = process.argv[2];
const healthyFrom = mode === "good" ? Date.now() + 200 : Infinity;

const server = createServer((_, response) => {
  const state = Date.now() >= healthyFrom ? "healthy" : "unhealthy";
  response.end(JSON.stringify({ state, pid: process.pid, database: "postgres://api:hunter2@db/api" }));
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port, () => mode === "broken" && process.exit(1)));
process.on("disconnect", () => process.exit());
