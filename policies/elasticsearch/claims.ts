import { check, flags, has, msg, passes, rule, unless } from "vapsmith";
import { DATA_CLAIM, VALIDATION, claimNames, holdersOf, member, podSpecOf, storageOf } from "./stack.ts";
import { claim, logstash, withClaims, withNodeSets } from "./samples.ts";
import { Elasticsearch } from "./shapes.generated.ts";

const mounting = (list: string, name: string): object =>
  withNodeSets({
    volumeClaimTemplates: [claim("store")],
    podTemplate: { spec: { [list]: [{ name, volumeMounts: [{ name: "store", mountPath: "/data" }] }] } },
  });

const claimMounted = rule({
  id: "es-claim-mounted",
  description: "Without a claim named `elasticsearch-data`, each claim is mounted, or the data would not be kept.",
  source: `${VALIDATION}, validPVCNaming`,
  on: Elasticsearch,
  check: ({ spec }) =>
    spec.nodeSets.each((nodeSet) => {
      const names = claimNames(nodeSet.volumeClaimTemplates);
      const mounts = podSpecOf(nodeSet).containers.flatMap((container) => container.volumeMounts);
      return unless(
        names.contains(DATA_CLAIM),
        names.each((name) =>
          check(
            name.in(mounts.map((mount) => mount.name)),
            msg`no container mounts "${name}"; mount it, or name it ${DATA_CLAIM}`,
          ),
        ),
      );
    }),
  fixtures: [
    flags("no mount", withClaims(claim("store")), 'metadata.name: no container mounts "store"'),
    flags("a mount in an init container", mounting("initContainers", "setup"), '"store"'),
    passes("a mount", mounting("containers", "elasticsearch")),
    passes("beside the data claim", withClaims(claim(), claim("spare"))),
  ],
});

const claimStorageSet = rule({
  id: "es-claim-storage-set",
  severity: "warn",
  description: "A claim requests storage, unless an autoscaler fills that in.",
  source: "k8s.io/kubernetes/pkg/apis/core/validation, ValidatePersistentVolumeClaimSpec",
  on: member,
  check: (object) =>
    holdersOf(object).each(({ volumeClaimTemplates }) =>
      volumeClaimTemplates.each((own) => check(has(storageOf(own)), "is missing; give a size such as 10Gi")),
    ),
  fixtures: [
    flags("no size", withClaims(claim(DATA_CLAIM, { resources: {} })), "requests.storage: is missing"),
    flags("Logstash", logstash({ volumeClaimTemplates: [claim("queue", { resources: {} })] }), "is missing"),
    passes("a size", withClaims(claim())),
  ],
});

export const claimRules = [claimMounted, claimStorageSet];
