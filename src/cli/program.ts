import { Command } from "commander";
import { packageVersion } from "../platform/index.ts";
import { defineApp, defineWhy } from "./app/command.ts";
import { defineAppset } from "./appset/command.ts";
import { defineCluster } from "./cluster/command.ts";
import { defineCompletion } from "./completion/command.ts";
import { defineDemo } from "./demo/command.ts";
import { defineDiff } from "./diff/command.ts";
import { defineDoctor } from "./doctor/command.ts";
import { defineHealth } from "./health/command.ts";
import { defineHistory, defineRollback, defineTerminate } from "./history/command.ts";
import { defineInit } from "./init/command.ts";
import { defineInstall } from "./install/command.ts";
import { defineLogin } from "./login/command.ts";
import { defineNotify } from "./notify/command.ts";
import { definePlan } from "./plan/command.ts";
import { defineProj } from "./proj/command.ts";
import { defineRbac } from "./rbac/command.ts";
import { defineRender } from "./render/command.ts";
import { defineRepo } from "./repo/command.ts";
import { defineSandbox } from "./sandbox/command.ts";
import { defineSync } from "./sync/command.ts";
import { defineServe } from "./serve/command.ts";
import { defineTakeover } from "./takeover/command.ts";
import { defineTrack } from "./track/command.ts";
import { defineValidate } from "./validate/command.ts";

/** Each command declares its flags in `<command>/command.ts`, which loads the rest of that folder only when it runs. */
export function createProgram(): Command {
  const program = new Command("tercet")
    .description("Keeps a Kubernetes cluster equal to Git, and says why each field differs.")
    .version(packageVersion())
    .showHelpAfterError("Run with --help to see the options.")
    .exitOverride();
  defineDemo(program);
  defineInit(program);
  defineDoctor(program);
  defineTakeover(program);
  defineDiff(program);
  definePlan(program);
  defineSync(program);
  defineWhy(program);
  defineApp(program);
  defineAppset(program);
  defineProj(program);
  defineRender(program);
  defineTrack(program);
  defineHistory(program);
  defineRollback(program);
  defineTerminate(program);
  defineNotify(program);
  defineServe(program);
  defineValidate(program);
  defineHealth(program);
  defineInstall(program);
  defineRepo(program);
  defineCluster(program);
  defineRbac(program);
  defineLogin(program);
  defineSandbox(program);
  defineCompletion(program);
  return program;
}
