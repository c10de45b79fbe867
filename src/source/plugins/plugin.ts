import { TercetError } from "../../model/index.ts";
import type { ParameterAnnouncement } from "../types.ts";
import type { PluginFiles } from "./files.ts";

/** What each command of a plugin gets. */
export interface PluginCall {
  readonly files: PluginFiles;
  /** Where in those files the command runs. */
  readonly directory: string;
  readonly env: ReadonlyMap<string, string>;
  /** Stops the command. */
  readonly signal: AbortSignal;
}

export interface PluginTraits {
  /** It has a discovery rule. */
  readonly discovers: boolean;
  readonly wantsGitCredentials: boolean;
}

/** A config management plugin: a sidecar, or a file whose commands run here. */
export interface Plugin {
  /** With its version, as `source.plugin.name` gives it. */
  readonly name: string;
  /** Changes when its configuration may have. */
  readonly stamp: string;
  /** Nothing while it does not answer. */
  traits(): Promise<PluginTraits | undefined>;
  matches(call: PluginCall): Promise<boolean>;
  /** Texts of YAML or JSON. */
  generate(call: PluginCall): Promise<string[]>;
  announce(call: PluginCall): Promise<ParameterAnnouncement[]>;
}

/** One of a plugin's commands has failed. The message is the plugin's own, and may hold secret values. */
export class PluginFailure extends TercetError {}

/** A sidecar has stopped answering in the middle of a call. */
export class PluginLost extends TercetError {}
