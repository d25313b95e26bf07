import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.*;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.util.Records;

/**
 * A real ResourceManager with two nodes that exist only inside it. It also plays the master of each unmanaged
 * application. While the file that its argument names exists, the second node is unhealthy.
 */
public class Lab {
  private static final Resource NODE = Resource.newInstance(51200, 50);
  private static final Resource CONTAINER = Resource.newInstance(2048, 1);
  private static final int CONTAINERS = 3;

  private final ResourceManager manager = new ResourceManager();
  private final List<NodeHeartbeatRequest> nodes = new ArrayList<>();
  private final Set<ApplicationAttemptId> started = new HashSet<>();

  public static void main(String[] arguments) {
    try {
      new Lab().run(Path.of(arguments[0]));
    } catch (Throwable failure) {
      // The ResourceManager's threads would keep a failed start alive.
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private void run(Path unhealthy) throws Exception {
    manager.init(new YarnConfiguration());
    manager.start();
    for (; ; Thread.sleep(250)) {
      // A change between active and standby holds this lock.
      synchronized (manager) {
        if (manager.getRMContext().getHAServiceState() != HAServiceState.ACTIVE) {
          nodes.clear();
          continue;
        }
        while (nodes.size() < 2) {
          nodes.add(register(NodeId.newInstance("127.0.0.1", 45000 + nodes.size())));
        }
        heartbeat(nodes.get(0), true);
        heartbeat(nodes.get(1), !Files.exists(unhealthy));
        for (RMApp application : manager.getRMContext().getRMApps().values()) {
          playMaster(application.getCurrentAppAttempt());
        }
      }
    }
  }

  private NodeHeartbeatRequest register(NodeId id) throws Exception {
    RegisterNodeManagerRequest request = Records.newRecord(RegisterNodeManagerRequest.class);
    request.setNodeId(id);
    request.setResource(NODE);
    RegisterNodeManagerResponse keys = manager.getResourceTrackerService().registerNodeManager(request);
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeId(id);
    // Without these two, the list of nodes answers 500.
    status.setNodeUtilization(ResourceUtilization.newInstance(0, 0, 0f));
    status.setContainersUtilization(ResourceUtilization.newInstance(0, 0, 0f));
    return NodeHeartbeatRequest.newInstance(
        status, keys.getContainerTokenMasterKey(), keys.getNMTokenMasterKey(), null);
  }

  private void heartbeat(NodeHeartbeatRequest node, boolean healthy) throws Exception {
    NodeStatus status = node.getNodeStatus();
    status.setNodeHealthStatus(
        NodeHealthStatus.newInstance(healthy, healthy ? "" : "disk full", System.currentTimeMillis()));
    node.setNodeStatus(status);
    status.setResponseId(manager.getResourceTrackerService().nodeHeartbeat(node).getResponseId());
    node.setNodeStatus(status);
  }

  private void playMaster(RMAppAttempt attempt) throws Exception {
    boolean launched = attempt != null && attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED;
    if (!launched || !started.add(attempt.getAppAttemptId())) {
      return;
    }
    UserGroupInformation master = UserGroupInformation.createRemoteUser(attempt.getAppAttemptId().toString());
    master.addTokenIdentifier(attempt.getAMRMToken().decodeIdentifier());
    ResourceRequest ask = ResourceRequest.newInstance(Priority.newInstance(0), "*", CONTAINER, CONTAINERS);
    try {
      master.doAs((PrivilegedExceptionAction<Object>) () -> {
        var service = manager.getApplicationMasterService();
        service.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
        return service.allocate(AllocateRequest.newInstance(0, 0f, List.of(ask), List.of(), null));
      });
    } catch (Exception refusal) {
      // The application was killed meanwhile, or its queue allows no container of this size.
      refusal.printStackTrace();
    }
  }
}
