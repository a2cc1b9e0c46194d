// What this folder adds to the shell.

export const links = [
  { label: "Jobs", href: "#/jobs", order: 50 },
  { label: "Cluster", href: "#/cluster", order: 60 },
];

export const pages = [
  { path: "/jobs", load: () => import("./list.js") },
  { path: "/jobs/new/:kind", load: () => import("./new.js") },
  { path: "/jobs/:id", load: () => import("./job.js") },
  { path: "/cluster", load: () => import("./cluster.js") },
];

export const styles = ["jobs/jobs.css"];

export const tiles = [
  {
    title: "Run a tournament",
    text: "Set players against each other, and watch their ratings settle.",
    href: "#/jobs/new/tournament",
    art: "ratings",
  },
  {
    title: "Build a book",
    text: "Map an opening, or find a complete winning strategy.",
    href: "#/jobs/new/book",
    art: "tree",
  },
  {
    title: "Solve a position",
    text: "Have the cluster prove who wins, and in exactly how many plies.",
    href: "#/jobs/new/analyse",
    art: "colours",
  },
];
