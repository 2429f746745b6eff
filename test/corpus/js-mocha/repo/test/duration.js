const { expect } = require("chai");
const { format, split } = require("../lib/duration");

describe("split", () => {
  it("keeps seconds under a minute", () => {
    expect(split(59)).to.eql({ hours: 0, minutes: 0, seconds: 59 });
  });

  it("carries minutes into hours", () => {
    expect(split(3725)).to.eql({ hours: 1, minutes: 2, seconds: 5 });
  });
});

describe("format", () => {
  it("names each part", () => {
    expect(format(61)).to.equal("0h 1m 1s");
  });
});
