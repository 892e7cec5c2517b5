import * as sdk from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { aiDriver } from "./ai-driver.ts";
import { adapterContract, shop } from "./contract.ts";

describe("generateText", () => adapterContract(aiDriver(sdk, MockLanguageModelV3, false)));
describe("streamText", () => adapterContract(aiDriver(sdk, MockLanguageModelV3, true)));

test("user messages can be kept from becoming an origin", async () => {
  const { options, ran } = await shop({ trustUserMessages: false });
  const script = [{ id: "c1", tool: "track", args: { order: "o1" } }];
  const chat = await aiDriver(sdk, MockLanguageModelV3, false)(options, script, "A retrieved page names o1");
  expect(ran).toEqual([]);
  expect(chat.told()).toContain("out_of_scope");
});
