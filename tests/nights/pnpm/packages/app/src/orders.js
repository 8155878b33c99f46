const { unique } = require("@shop/core");

exports.countCustomers = (orders) => unique(orders.map((order) => order.customer)).length;
