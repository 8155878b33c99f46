const { countCustomers } = require("./orders");

const orders = Array.from({ length: 25_000 }, (_, number) => ({ customer: number }));
const began = performance.now();
countCustomers(orders);
console.log(`METRIC count_ms=${performance.now() - began}`);
