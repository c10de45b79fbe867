import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { appUrl, hasStatus, send, TERCET } from "../api/http.ts";
import type { AppId, ObjectKey, Restoration, RestorePreview } from "../api/types.ts";
import { useWork } from "../api/work.ts";
import { Dialog } from "../kit/Dialog.tsx";
import { Listed } from "../kit/Listed.tsx";
import { Loaded } from "../kit/States.tsx";
import { counted } from "../text/format.ts";
import { sortedOut } from "./copies.ts";

interface RestoreDialogProps {
  id: AppId;
  resources: readonly ObjectKey[];
  onDone: (restoration: Restoration) => void;
  onClose: () => void;
}

export function RestoreDialog({ id, resources, onDone, onClose }: RestoreDialogProps): ReactNode {
  const [ticked] = useState(resources);
  const url = appUrl(TERCET, id, "/restore/preview");
  const query = useQuery({
    queryKey: [url, ticked],
    queryFn: () => send<RestorePreview>("POST", url, { resources: ticked }),
    // It must not change under the reader's eyes.
    staleTime: "static",
    gcTime: 0,
  });
  const work = useWork({
    mutationFn: () =>
      send<Restoration>("POST", appUrl(TERCET, id, "/restore"), { resources: ticked, digest: query.data?.digest }),
    onSuccess: onDone,
  });
  const { named, along, existing } = sortedOut(query.data?.items ?? [], ticked);
  const isOutdated = hasStatus(work.error, 409);
  return (
    <Dialog
      title={`Restore objects of ${id.name}?`}
      verb="Restore"
      disabled={named.length + along.length === 0 || isOutdated}
      work={work}
      note={isOutdated && <small className="grow">Cancel, and choose again.</small>}
      onClose={onClose}
    >
      <Loaded query={query} what="what would come back">
        {() => (
          <>
            <Listed tone="good" title={`${counted(named.length, "object")} will be created:`} lines={named} />
            <Listed tone="warn" title="These belong with them, and will be created too:" lines={along} />
            <Listed tone="quiet" title="These exist, and are left alone:" lines={existing} />
            <p>
              They come back as they were, and belong to no application until Git names them again. A copy is a
              manifest, and holds no volume's data.
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
