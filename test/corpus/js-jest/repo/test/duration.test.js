const { format, split } = require("../src/duration");

describe("split", () => {
  test("keeps seconds under a minute", () => {
    expect(split(59)).toEqual({ hours: 0, minutes: 0, seconds: 59 });
  });

  test("carries minutes into hours", () => {
    expect(split(3725)).toEqual({ hours: 1, minutes: 2, seconds: 5 });
  });
});

test("formats a short time", () => {
  expect(format(61)).toMatchSnapshot();
});
