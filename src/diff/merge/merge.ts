import { isObject, type Json, jsonEqual, type JsonObject, own, setOwn } from "../../model/index.ts";
import { withoutNulls } from "../prepare.ts";
import { ourPart, withKeys } from "./applied-part.ts";
import {
  type Decision,
  isReplicas,
  leftoverVerdict,
  type MergePolicy,
  reasonOfDifference,
  siteId,
  stays,
  type Verdict,
} from "./decision.ts";
import { ruleAt } from "./ignores.ts";
import { arrange, isInOrder, type Item, itemsOf, orders, pairsByName } from "./list-items.ts";
import { controllerOwnsItem, hasRole, latestOther, onlyWeApplied } from "./owners.ts";
import { withoutStaleAlias } from "./service-account.ts";
import { fieldNames, fieldOf, isAtomic, isEmpty, isItem, isStruct, type Site } from "./site.ts";

/** A site after a sync. */
export interface Merged {
  readonly value: Json | undefined;
  /** What a server-side apply must send to give that value. */
  readonly sent: Json | undefined;
}

const GONE: Merged = { value: undefined, sent: undefined };

/** Merges the three states of one object, and records a decision for every field that is not simply Git's. */
export class Merge {
  readonly decisions: Decision[] = [];
  /** Whether our Apply entry owns just the live fields that we would send. */
  applyEntryCurrent = true;
  readonly #policy: MergePolicy;

  constructor(policy: MergePolicy) {
    this.#policy = policy;
  }

  at(site: Site): Merged {
    const wantsNull = site.desired === null && site.freeForm;
    if (site.desired == null && site.live === undefined && !wantsNull) return GONE;
    const rule = ruleAt(site.ignores) ?? this.#managerRule(site);
    if (rule) return this.#keep(site, { reason: "ignored", rule });
    if (wantsNull) return this.#null(site);
    if (site.live === null && site.desired === null) return { value: null, sent: ourPart(site) };
    // The server prints some unset fields as null, and would again after any write.
    const isUnset = site.live === null && !site.freeForm && site.desired === undefined && site.lastApplied == null;
    if (isUnset) return { value: null, sent: undefined };
    return site.desired == null ? this.#leftover(site) : this.#fromGit(site, site.desired);
  }

  #managerRule(site: Site): string | undefined {
    const { ignoredManagers } = this.#policy;
    if (ignoredManagers.size === 0 || site.live === undefined || site.within === "atomic") return undefined;
    if (!isAtomic(site) || (site.desired === undefined && site.lastApplied === undefined)) return undefined;
    return site.owners.map(({ entry }) => ignoredManagers.get(entry.manager ?? "")).find(Boolean);
  }

  /** In free-form content a null is Git's value. As elsewhere, it does not take a field away from a controller. */
  #null(site: Site): Merged {
    const isTheirs = !site.within && site.lastApplied == null && hasRole(site.owners, "controller");
    if (site.live != null && isTheirs) return this.#keep(site, { reason: "foreign" });
    if (site.within !== "atomic") this.#claim(site);
    return site.live === null ? { value: null, sent: null } : this.#set(site, null);
  }

  #fromGit(site: Site, desired: Json): Merged {
    const { live } = site;
    if (live == null || typeof live !== typeof desired || Array.isArray(live) !== Array.isArray(desired)) {
      return this.#replace(site, desired);
    }
    const held = this.#whyHeld(site);
    if (held) return this.#keep(site, held);
    if (isAtomic(site) && site.within !== "atomic" && !isEmpty(desired)) this.#claim(site);
    if (typeof desired !== "object" || (isAtomic(site) && !site.ignores && jsonEqual(desired, live))) {
      return jsonEqual(desired, live) ? { value: live, sent: desired } : this.#set(site, desired);
    }
    return this.#pairsUp(site) ? this.#children(site) : this.#replaceList(site, desired);
  }

  /** Whether to go into a value. An atomic list whose items cannot be paired reads better as one difference. */
  #pairsUp(site: Site): boolean {
    const { desired, live } = site;
    if (!Array.isArray(desired) || !Array.isArray(live) || !isAtomic(site) || site.ignores) return true;
    return desired.every(isObject) && (desired.length === live.length || pairsByName(site));
  }

  #replaceList(site: Site, desired: Json): Merged {
    const wanted = withoutNulls(desired, site.schema);
    return jsonEqual(wanted, withoutNulls(site.live ?? null, site.schema))
      ? { value: site.live, sent: site.live }
      : this.#set(site, wanted);
  }

  /** Git has a value where the cluster has none, or one of another type. */
  #replace(site: Site, desired: Json): Merged {
    // A new list item is being created, so it gets Git's values also for its ignored fields.
    if (typeof desired !== "object" || isItem(site) || site.live !== undefined || isEmpty(desired)) {
      return this.#set(site, withoutNulls(desired, site.schema));
    }
    if (isAtomic(site) && !site.ignores) return this.#set(site, withoutNulls(desired, site.schema));
    const start = this.decisions.length;
    const { value } = this.#children(site);
    const made = this.decisions.splice(start);
    const ignored = made.filter(({ reason }) => reason === "ignored");
    // The server may store a struct and drop all that is in it, so only the struct as a whole tells if it differs.
    const asOne = isStruct(site) || isAtomic(site) || made.length === 0;
    for (const decision of asOne ? ignored : made) this.decisions.push(decision);
    if (value === undefined || (isEmpty(value) && ignored.length > 0)) return GONE;
    return asOne ? this.#set(site, value) : { value, sent: value };
  }

  /** Why a live value stays although Git has another. */
  #whyHeld(site: Site): Verdict | undefined {
    const policy = this.#policy;
    const { desired, lastApplied, live, owners } = site;
    if (desired === live) return undefined;
    const hasDrifted = (): boolean => reasonOfDifference(site, policy) === "drifted";
    if (policy.autoscaled && policy.holdReplicas && isReplicas(site) && hasDrifted()) {
      return { reason: "foreign", detail: "autoscaled" };
    }
    // A status in Git is where the object starts. Resetting it would undo its controller's work, again and again.
    const hasMovedOn = site.address[0] === "status" && isAtomic(site) && hasRole(owners, "controller");
    if (hasMovedOn && !jsonEqual(desired, live) && hasDrifted()) return { reason: "foreign" };
    const assigned = policy.keepAssigned && desired === "" && !lastApplied && !onlyWeApplied(owners);
    return assigned ? { reason: latestOther(owners) ? "foreign" : "defaulted" } : undefined;
  }

  #set(site: Site, wanted: Json): Merged {
    const autoscaled = this.#policy.autoscaled && isReplicas(site) && site.live !== undefined;
    const reason = reasonOfDifference(site, this.#policy);
    this.decisions.push({ site, reason, wanted, detail: autoscaled ? "autoscaled" : undefined });
    return { value: wanted, sent: wanted };
  }

  /** The cluster has a value that Git lacks. */
  #leftover(site: Site): Merged {
    const { evicted, revertHandEdits } = this.#policy;
    const applied = hasRole(site.owners, "applied");
    if (evicted.size > 0 && evicted.has(siteId(site))) {
      const wasOurs = applied || site.lastApplied !== undefined;
      return this.#remove(site, wasOurs ? { reason: "removed" } : { reason: "drifted", detail: "clash" });
    }
    const why = leftoverVerdict(site, this.#policy);
    const hasParts = typeof site.live === "object" && site.live !== null && !isEmpty(site.live);
    // What is otherwise deleted as one is taken apart for the sake of an ignored field in it.
    const divisible = site.within || isAtomic(site) ? Boolean(site.ignores) && !stays(why) : true;

    if (isItem(site)) {
      if (stays(why) && !applied) return this.#keep(site, why);
      if (site.within || !controllerOwnsItem(site.owners)) {
        return this.#remove(site, stays(why) ? { reason: "removed" } : why);
      }
      if (!hasParts) return this.#keep(site, { reason: "foreign" });
    }
    if (!hasParts || !divisible) return stays(why) ? this.#keep(site, why) : this.#remove(site, why);
    const holdsOurs = applied || site.nulled || site.desired === null;
    const mayHoldHandEdits = revertHandEdits && hasRole(site.owners, "hand");
    if (stays(why) && isStruct(site) && !holdsOurs && !mayHoldHandEdits && !site.ignores) return this.#keep(site, why);
    return this.#dismantle(site, why);
  }

  /** Deletes what is ours in a leftover value, and keeps what others added to it. */
  #dismantle(site: Site, why: Verdict): Merged {
    const start = this.decisions.length;
    const { value, sent } = this.#children(isStruct(site) ? { ...site, dropped: site } : site);
    const othersRemain = this.decisions.slice(start).some(({ reason }) => reason === "foreign" || reason === "ignored");
    // Defaults go with their struct. A map's entries stand alone: one with no owner may be a webhook's.
    if (isStruct(site) && !isItem(site) && !othersRemain && !stays(why)) {
      this.decisions.length = start;
      return this.#remove(site, why);
    }
    return isEmpty(value) ? GONE : { value, sent: isEmpty(sent) ? undefined : sent };
  }

  #children(site: Site): Merged {
    return Array.isArray(site.desired ?? site.live) ? this.#list(site) : this.#object(site);
  }

  #object(site: Site): Merged {
    const [value, sent]: [JsonObject, JsonObject] = [{}, {}];
    // An item that stays for a controller's sake needs its key.
    const keys = isItem(site) && site.desired === undefined ? site.enclosure?.schema?.listKeys : undefined;
    for (const name of fieldNames(site)) {
      const merged = keys?.includes(name) ? { ...GONE, value: own(site.live, name) } : this.at(fieldOf(site, name));
      if (merged.value !== undefined) setOwn(value, name, merged.value);
      if (merged.sent !== undefined) setOwn(sent, name, merged.sent);
    }
    return { value: withoutStaleAlias(site, value), sent };
  }

  #list(site: Site): Merged {
    const items = itemsOf(site).map((item) => ({ ...item, ...this.at(this.#itemSite(item.site)) }));
    const remaining = items.filter(({ value }) => value !== undefined);
    const followsGit = (item: Item): boolean => item.inDesired !== undefined && !ruleAt(item.site.ignores);
    const fromGit = remaining.filter(followsGit);
    this.#checkOrder(site, fromGit);
    const others = remaining.filter((item) => !followsGit(item));
    const arranged = arrange(fromGit, others);
    return {
      value: arranged.map(({ value }) => value ?? null),
      sent: arranged.flatMap(({ value, sent }) => (sent === undefined ? [] : [withKeys(sent, value, site)])),
    };
  }

  /** The server names no owners inside items that share a key. Where they are ours alone, Git's version is the truth. */
  #itemSite(site: Site): Site {
    const { owners, desired, within } = site;
    if (!this.#policy.unrecorded || within || !isObject(desired) || latestOther(owners)) return site;
    const isOwnedWhole = owners.length > 0 && owners.every(({ fields }) => isEmpty(fields));
    return isOwnedWhole ? { ...site, within: "replaced" } : site;
  }

  #checkOrder(site: Site, fromGit: readonly Item[]): void {
    if (isInOrder(fromGit)) return;
    const shown = orders(fromGit, site);
    const reason = jsonEqual(shown.lastApplied, shown.desired) ? "drifted" : "changed";
    this.decisions.push({ site, reason, detail: "order", wanted: shown.desired, shown });
  }

  #keep(site: Site, why: Verdict): Merged {
    this.decisions.push({ site, ...why });
    return { value: site.live, sent: why.reason === "defaulted" ? undefined : ourPart(site) };
  }

  #remove(site: Site, why: Verdict): Merged {
    if (site.within !== "atomic" && hasRole(site.owners, "applied")) this.applyEntryCurrent = false;
    this.decisions.push({ site, ...why });
    return GONE;
  }

  #claim(site: Site): void {
    if (!hasRole(site.owners, "applied")) this.applyEntryCurrent = false;
  }
}
