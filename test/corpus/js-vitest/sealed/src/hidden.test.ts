import { expect, it } from "vitest";
import { format } from "./duration";

it("formats a day", () => {
  expect(format(86399)).toBe("23h 59m 59s");
});
