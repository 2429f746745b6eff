const { format } = require("../src/duration");

test("formats a day", () => {
  expect(format(86399)).toBe("23h 59m 59s");
});
