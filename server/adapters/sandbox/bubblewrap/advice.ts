import { readIfPresent } from "../host/files";

const kernelSetting = (name: string) => readIfPresent(`/proc/sys/${name.replaceAll(".", "/")}`)?.trim();

/** The way out of a failure of `bwrap`. */
export function adviseOnBubblewrap(failure: string, setting = kernelSetting): string {
  if (!failure.includes("bwrap:")) return "";
  if (setting("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    return (
      "AppArmor denies it user namespaces, as on Ubuntu 24.04. Put `profile bwrap /usr/bin/bwrap " +
      "flags=(unconfined) { userns, }` in /etc/apparmor.d/bwrap, after the line `abi <abi/4.0>,`, " +
      "and run `sudo systemctl reload apparmor`."
    );
  }
  if (setting("kernel.unprivileged_userns_clone") === "0") {
    return "User namespaces are off. Run `sudo sysctl kernel.unprivileged_userns_clone=1`.";
  }
  if (setting("user.max_user_namespaces") === "0") {
    return "User namespaces are off. Run `sudo sysctl user.max_user_namespaces=15000`.";
  }
  return "It must be able to create namespaces and mounts, which a container allows only when it is privileged.";
}
