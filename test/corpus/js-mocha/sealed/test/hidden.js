const { expect } = require("chai");
const { format } = require("../lib/duration");

it("formats a day", () => {
  expect(format(86399)).to.equal("23h 59m 59s");
});
