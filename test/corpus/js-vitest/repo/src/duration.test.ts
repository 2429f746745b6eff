import { describe, expect, it } from "vitest";
import { format, split } from "./duration";

describe("split", () => {
  it("keeps seconds under a minute", () => {
    expect(split(59)).toEqual({ hours: 0, minutes: 0, seconds: 59 });
  });

  it("carries minutes into hours", () => {
    expect(split(3725)).toEqual({ hours: 1, minutes: 2, seconds: 5 });
  });
});

it("formats a short time", () => {
  expect(format(61)).toMatchInlineSnapshot(`"0h 1m 1s"`);
});
