"""Ray's own scheduler, between a real head and pods that exist only as a count.

Run with the head's address and the most pods. Each round prints the pods, and the tasks that wait.
"""

import json
import sys
import time

from plyworks_workers.backends.ray.bootstrap import configure_ray


def main(address, most_pods):
    configure_ray(None)
    from ray._raylet import GcsClient
    from ray.autoscaler.v2.instance_manager.config import NodeTypeConfig
    from ray.autoscaler.v2.scheduler import ResourceDemandScheduler, SchedulingRequest
    from ray.autoscaler.v2.sdk import get_cluster_resource_state
    from ray.core.generated.autoscaler_pb2 import AutoscalingState

    client = GcsClient(address=address)
    pods = NodeTypeConfig("pods", 1, int(most_pods), resources={"CPU": 2})
    while True:
        state = get_cluster_resource_state(client)
        reply = ResourceDemandScheduler().schedule(
            SchedulingRequest(
                disable_launch_config_check=True,
                node_type_configs={"pods": pods},
                cluster_resource_constraints=state.cluster_resource_constraints,
            )
        )
        report = AutoscalingState(
            last_seen_cluster_resource_state_version=state.cluster_resource_state_version,
            autoscaler_state_version=time.time_ns(),
            infeasible_cluster_resource_constraints=reply.infeasible_cluster_resource_constraints,
        )
        client.report_autoscaling_state(report.SerializeToString())
        seen = {
            "pods": sum(it.count for it in reply.to_launch),
            "refused": bool(reply.infeasible_cluster_resource_constraints),
            "waiting": sum(it.count for it in state.pending_resource_requests),
        }
        print(json.dumps(seen), flush=True)
        time.sleep(0.5)


if __name__ == "__main__":
    main(*sys.argv[1:])
