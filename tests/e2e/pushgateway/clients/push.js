// Pushes with prom-client. Its arguments are the URL and the password.
const client = require("prom-client");

async function main(url, password) {
  new client.Gauge({ name: "node_rows", help: "Rows." }).set(7);
  new client.Histogram({ name: "node_sizes", help: "Sizes.", buckets: [1, 1e6] }).observe(3);
  const gateway = new client.Pushgateway(url, { auth: `job:${password}` });
  await gateway.push({ jobName: "node", groupings: { instance: "a b" } });
  await gateway.pushAdd({ jobName: "gone" });
  await gateway.delete({ jobName: "gone" });
}

main(...process.argv.slice(2));
