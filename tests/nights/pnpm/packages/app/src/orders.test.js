const assert = require("node:assert");
const { test } = require("node:test");
const { countCustomers } = require("./orders");

test("each customer counts once", () => {
  assert.equal(countCustomers([{ customer: 7 }, { customer: 8 }, { customer: 7 }]), 2);
});

test("the stock service answers", async () => {
  assert.equal((await fetch(process.env.STOCK_URL)).status, 200);
});
