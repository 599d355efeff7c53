import type { Channel } from "../channel";
import { withoutHidden } from "../host/view";
import type { Site } from "../kind";

const DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];
const MACOS_STREAMS = ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/** Nothing can be put in their place here. They hold no secrets. */
const NAME_FILES = ["/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf"];

/** Runtimes size their thread pools and heaps by these. */
const MACHINE_FACTS = [
  ...["cpuinfo", "meminfo", "stat", "loadavg", "uptime", "version", "filesystems", "cgroups"].map(
    (name) => `/proc/${name}`,
  ),
  ...["/proc/sys/vm", "/proc/sys/kernel/osrelease", "/proc/sys/kernel/pid_max"],
  ...["/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm"],
];

export function preparePolicy({ folder, host, hostLoopback }: Site) {
  const { workspace, home, tmp, control } = folder.layout;
  const writable = [
    workspace,
    home,
    tmp,
    ...DEVICES,
    ...(process.platform === "darwin" ? MACOS_STREAMS : []),
  ];
  // landstrip drops a denial that has an allowed path inside, as the data folder has. So we name no other.
  const readable = [...withoutHidden(host.view), ...NAME_FILES, ...MACHINE_FACTS, control, ...writable];

  return (channel: Channel, proxyPort: number | undefined) => ({
    filesystem: { denyRead: ["/"], allowRead: readable, allowWrite: [...writable, ...channel.pipes] },
    // No Unix socket is allowed, not even in the workspace: landstrip would follow a link from there to any other.
    network: { httpProxyPort: proxyPort, allowLocalBinding: hostLoopback },
  });
}
