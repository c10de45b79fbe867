import { foldStringData, maskFor } from "../diff/index.ts";
import {
  type InlineVerdicts,
  isSecret,
  judgeInlineValues,
  type KubeObject,
  keyOf,
  type Settings,
  secretValuesOf,
} from "../model/index.ts";
import type { Comparison } from "./comparison.ts";
import type { Context } from "./context.ts";

/** A manifest that may be shown. Its live version knows which of an Application's inline values are secret. */
export const masked = (object: KubeObject, settings: Settings, live?: KubeObject): KubeObject =>
  maskFor([object, live], settings).value([], isSecret(keyOf(object)) ? foldStringData(object) : object) as KubeObject;

/** Which of the application's inline values its render has put into a Secret. */
export const inlineVerdictsOf = ({ application }: Context, { desired }: Comparison): InlineVerdicts | undefined =>
  judgeInlineValues(application.spec, () =>
    [...desired.resources, ...desired.hooks].flatMap(({ object }) =>
      isSecret(keyOf(object)) ? secretValuesOf(object) : [],
    ),
  );
