import type { ReactNode } from "react";
import type { Why } from "../api/types.ts";
import { Badge, type Look } from "../kit/Status.tsx";
import { withLocalTimes } from "../text/time.ts";
import "./application.css";

export const VERDICTS: Readonly<Record<Why["state"], readonly [Look, string]>> = {
  well: [["good", "good"], "All is well"],
  working: [["busy", "busy"], "Under way"],
  problem: [["warn", "alert"], "Needs attention"],
};

interface WhyFrameProps {
  why: Why;
  /** The buttons and snippets of the next step. */
  next: ReactNode;
  /** The links of the chain. */
  children: ReactNode;
}

/** The cause in a sentence, what to do about it, and the chain that leads to it. */
export function WhyFrame({ why, next, children }: WhyFrameProps): ReactNode {
  const [look, verdict] = VERDICTS[why.state];
  return (
    <section className={`card why ${look[0]}`} aria-label="Why">
      <div className="verdict" aria-live="polite">
        <Badge look={look}>{verdict}</Badge>
        <h2>{withLocalTimes(why.summary)}</h2>
      </div>
      {why.next && (
        <section className="next stack tight" aria-label="Next step">
          <h3 className="heads">Next step</h3>
          <p>
            <b>{why.next.text}</b>
          </p>
          {next}
        </section>
      )}
      <ol className="chain">{children}</ol>
    </section>
  );
}
