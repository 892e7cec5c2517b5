import * as sdk from "ai7";
import { MockLanguageModelV4 } from "ai7/test";
import { describe, vi } from "vitest";
import { aiDriver } from "./ai-driver.ts";
import { adapterContract } from "./contract.ts";

vi.mock("ai", () => import("ai7"));

describe("generateText", () => adapterContract(aiDriver(sdk, MockLanguageModelV4, false)));
describe("streamText", () => adapterContract(aiDriver(sdk, MockLanguageModelV4, true)));
