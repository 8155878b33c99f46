const { marked } = require("./lib/marked.cjs");

const ROUNDS = 500;

function page(number) {
  return `
# Release ${number}

Some *emphasis*, some **strong words**, \`code\` and [a link](https://example.com/${number} "Title").

- One item
- Another, with _more_ in it
  1. Nested
  2. And again

> A quotation
> of two lines.

| Name | Value |
|---|---|
| number | ${number} |
`;
}

for (let number = 0; number < ROUNDS; number++) {
  marked.parse(page(number));
}
