import { type ApiError, isStatus, type ObjectRef } from "../../cluster/index.ts";
import {
  type Concessions,
  confirmed,
  type Decision,
  differs,
  furtherConcessions,
  type Ignored,
  markImmutable,
  NO_CONCESSIONS,
  NOTHING_IGNORED,
  type Prediction,
  predict,
  questionOf,
  requestOf,
  type Settled,
  type Subject,
  settledBySchema,
  settledByServer,
  settledByWrite,
} from "../../diff/index.ts";
import { isPermissionDenied, isRefusedFor, type KubeObject } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { ignoredIn } from "./ignored.ts";

/** Whether a sync would change an object that exists, and how sure that is. */
export interface Verdict {
  readonly prediction: Prediction;
  readonly decisions: readonly Decision[];
  readonly differs: boolean;
  /** The server refuses the write. */
  readonly rejection?: ApiError;
  /** The server could not be asked: its refusal to answer, or another cause. */
  readonly unconfirmed?: ApiError | string;
}

function verdictFrom(prediction: Prediction, settled: Settled): Verdict {
  const decisions = confirmed(prediction, settled);
  return { prediction, decisions, differs: decisions.some(differs) };
}

const isRejection = (error: ApiError): boolean =>
  [400, 403, 413, 422].includes(error.code) && !isPermissionDenied(error) && !isRefusedFor(error, "no-dry-run");

function refusedVerdict(prediction: Prediction, rejection: ApiError): Verdict {
  const judged = verdictFrom(prediction, settledBySchema(prediction));
  const decisions = judged.differs ? judged.decisions : prediction.decisions;
  return { prediction, decisions: markImmutable(decisions, prediction, rejection.causes), differs: true, rejection };
}

export interface Question {
  readonly ref: ObjectRef;
  readonly subject: Subject;
  readonly live: KubeObject;
  readonly ignored: Ignored;
  /** Why the server's answer would mislead, if it would. */
  readonly cannotAsk?: string;
}

/** What the server makes of a prediction. */
type Trial = { readonly prediction: Prediction; readonly answer: KubeObject | ApiError };

/** Each step of a negotiation costs a request, and real clashes take two or three. */
const MOST_CONCESSIONS = 8;

/** Concedes until the server accepts, and then takes back every concession that it did not insist on. */
async function negotiate(rejected: Trial, attempt: (concessions: Concessions) => Promise<Trial>): Promise<Trial> {
  let trial = rejected;
  for (let steps = 0; isStatus(trial.answer); steps++) {
    const concessions = isRejection(trial.answer) && furtherConcessions(trial.prediction, trial.answer.causes);
    if (!concessions || steps === MOST_CONCESSIONS) return rejected;
    trial = await attempt(concessions);
  }
  const { evicted } = trial.prediction.concessions;
  for (const id of evicted.length > 1 ? evicted : []) {
    const { concessions } = trial.prediction;
    const milder = await attempt({ ...concessions, evicted: concessions.evicted.filter((other) => other !== id) });
    if (!isStatus(milder.answer)) trial = milder;
  }
  return trial;
}

async function judgeVersion(
  context: Context,
  { ref, subject, live, ignored, cannotAsk = context.cannotAsk }: Question,
): Promise<Verdict> {
  const { cluster, memory } = context;
  const first = predict(subject, live, ignored);
  if (!first.decisions.some(differs)) return { prediction: first, decisions: first.decisions, differs: false };
  const bySchema = (): Verdict => verdictFrom(first, settledBySchema(first));
  if (cannotAsk) return { ...bySchema(), unconfirmed: cannotAsk };

  const question = questionOf(first);
  const predictWith = (concessions: Concessions): Prediction =>
    concessions === NO_CONCESSIONS ? first : predict(subject, live, ignored, concessions);
  const known = memory.recall(live, question);
  if (known) return verdictFrom(predictWith(known.concessions), known.settled);
  const unsafe = await cluster.whyNoDryRun(ref.type);
  if (unsafe) return { ...bySchema(), unconfirmed: unsafe };

  const attempt = async (concessions: Concessions): Promise<Trial> => {
    const prediction = predictWith(concessions);
    const { type, body } = requestOf(prediction, { record: false });
    const answer = await cluster
      .patch(ref, type, body, { dryRun: true })
      .catch((error: unknown) => (isStatus(error) ? error : Promise.reject(error)));
    return { prediction, answer };
  };
  const trial = await attempt(NO_CONCESSIONS);
  const { prediction, answer } = isStatus(trial.answer) ? await negotiate(trial, attempt) : trial;
  if (isStatus(answer))
    return isRejection(answer) ? refusedVerdict(first, answer) : { ...bySchema(), unconfirmed: answer };
  const settled = settledByServer(prediction, answer);
  memory.remember(live, { question, concessions: prediction.concessions, settled });
  return verdictFrom(prediction, settled);
}

/** A refusal is asked about again this often, where the object has changed meanwhile. */
const SECOND_OPINIONS = 2;

/** Predicts the object after a sync, and has the server confirm whatever seems to differ. */
export async function judge(context: Context, question: Question): Promise<Verdict> {
  let verdict = await judgeVersion(context, question);
  // A dry run meets the server's latest version, so its refusal may be of a change that nobody would make.
  for (let asked = 0; verdict.rejection && asked < SECOND_OPINIONS; asked++) {
    const live = await context.cluster.get(question.ref);
    if (!live || live.metadata.resourceVersion === verdict.prediction.live.metadata.resourceVersion) break;
    const ignored =
      question.ignored === NOTHING_IGNORED ? NOTHING_IGNORED : await ignoredIn(context, question.subject.desired, live);
    verdict = await judgeVersion(context, { ...question, live, ignored });
  }
  return verdict;
}

/** The reply to our own write says how the server stores what Git has. */
export function rememberWrite({ memory }: Context, subject: Subject, written: KubeObject, ignored: Ignored): void {
  const prediction = predict(subject, written, ignored);
  if (!prediction.decisions.some(differs)) return;
  // What the cluster assigned over Git's empty string has outlasted this write, and the next must not try to clear it.
  const concessions = { evicted: [], keepAssigned: true };
  memory.remember(written, { question: questionOf(prediction), concessions, settled: settledByWrite(prediction) });
}
