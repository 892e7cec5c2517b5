// Two ways to build and run the image. Each gives `command(args, {withState})`, which runs `remit ARGS` in it.
import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pinnedNode } from "../build/node.mjs";
import { copyUnder, linkedLibraries } from "../build/programs.mjs";
import { scratchFolder, succeed } from "./steps.mjs";

const IMAGE = "remit-check";

export const hasDocker = () => spawnSync("docker", ["info"]).status === 0;

export function buildWithDocker() {
  succeed(["docker", "build", "--tag", IMAGE, "."]);
  const volume = succeed(["docker", "volume", "create"]).stdout.trim();
  process.on("exit", () => spawnSync("docker", ["volume", "rm", volume]));
  const hardened = "--read-only --cap-drop ALL --security-opt no-new-privileges:true --network none".split(" ");
  const limits = "--pids-limit 32 --memory 64m --cpus 0.25".split(" ");
  return {
    config: JSON.parse(succeed(["docker", "image", "inspect", IMAGE]).stdout)[0].Config,
    command: (args, { withState } = {}) => {
      const mount = withState ? ["--volume", `${volume}:/state`] : [];
      return ["docker", "run", "--rm", "-i", ...hardened, ...limits, ...mount, IMAGE, ...args];
    },
  };
}

const pathOf = (program) => succeed(["sh", "-c", `command -v ${program}`]).stdout.trim();

/** Stands in for the base image where no image registry can be reached: this machine's Node, npm and a few tools. */
function importStandInBase(podman) {
  const root = scratchFolder();
  const programs = [
    process.execPath,
    "/bin/sh",
    "/bin/bash",
    "/usr/bin/env",
    ...["chmod", "grep", "gzip", "tar"].map(pathOf),
  ];
  const npm = realpathSync(pathOf("npm"));
  const libraries = [...programs.flatMap(linkedLibraries), ...linkedLibraries(pinnedNode().executable)];
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  const rest = [pathOf("ldd"), "/sbin/ldconfig", "/etc/ld.so.cache", join(npm, "../.."), certificates ?? []];
  copyUnder(root, [...programs, ...libraries, ...rest.flat()]);
  for (const folder of ["tmp", "root", "opt/bin"]) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync(npm, join(root, "opt/bin/npm"));

  const environment = {
    PATH: `/opt/bin:${dirname(process.execPath)}:/usr/bin:/bin:/sbin`,
    npm_config_registry: succeed(["npm", "config", "get", "registry"]).stdout.trim(),
    ...(certificates && { NODE_EXTRA_CA_CERTS: certificates }),
  };
  const changes = Object.entries(environment).map(([name, value]) => `--change=ENV ${name}=${value}`);
  const archive = join(scratchFolder(), "base.tar");
  succeed(["tar", "-cf", archive, "-C", root, "."]);
  succeed([...podman, "import", ...changes, archive, "localhost/stand-in"]);
  return "localhost/stand-in";
}

/** Podman builds the real Dockerfile, and bwrap runs its files. Nothing enforces the limits this way. */
export function buildWithPodman() {
  const podman = ["podman", "--root", scratchFolder(), "--runroot", scratchFolder()];
  const base = `BASE=${importStandInBase(podman)}`;
  succeed([
    ...podman,
    "build",
    "--isolation=chroot",
    "--network=host",
    "--layers=false",
    "--build-arg",
    base,
    "--tag",
    IMAGE,
    ".",
  ]);
  const config = JSON.parse(succeed([...podman, "image", "inspect", IMAGE]).stdout)[0].Config;

  const [root, state, archive] = [scratchFolder(), scratchFolder(), join(scratchFolder(), "image.tar")];
  const container = succeed([...podman, "create", "--network=none", IMAGE]).stdout.trim();
  succeed([...podman, "export", "--output", archive, container]);
  succeed(["tar", "-xf", archive, "-C", root]);
  for (const folder of ["proc", "dev"]) mkdirSync(join(root, folder), { recursive: true });

  const sandbox = [
    "--ro-bind",
    root,
    "/",
    ..."--proc /proc --dev /dev --unshare-all --cap-drop ALL --clearenv".split(" "),
  ];
  const user = ["--uid", config.User.split(":")[0], "--chdir", config.WorkingDir];
  const environment = config.Env.flatMap((entry) => ["--setenv", ...entry.split("=")]);
  return {
    config,
    root,
    command: (args, { withState } = {}) => {
      const mount = withState ? ["--bind", state, "/state"] : [];
      return ["bwrap", ...sandbox, ...user, ...environment, ...mount, ...config.Entrypoint, ...args];
    },
  };
}
