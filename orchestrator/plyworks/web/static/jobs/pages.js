// What this folder adds to the shell.

import { mayWrite } from "../shell/user.js";

export const links = [
  { label: "Jobs", href: "#/jobs", order: 50 },
  { label: "Cluster", href: "#/cluster", order: 60 },
];

export const pages = [
  { path: "/jobs", load: () => import("./list.js") },
  { path: "/jobs/new/:kind", load: () => import("./new.js"), right: "submit" },
  { path: "/jobs/:id", load: () => import("./job.js") },
  { path: "/cluster", load: () => import("./cluster.js") },
];

export const styles = ["jobs/jobs.css"];

export const tiles = [
  {
    title: "Follow the jobs",
    text: "See what the cluster is working on, and what it has found.",
    href: "#/jobs",
    art: "ratings",
    isShown: () => !mayWrite(),
  },
  {
    title: "Run a tournament",
    text: "Set players against each other, and watch their ratings settle.",
    href: "#/jobs/new/tournament",
    art: "ratings",
    isShown: mayWrite,
  },
  {
    title: "Build a book",
    text: "Map an opening, or find a complete winning strategy.",
    href: "#/jobs/new/book",
    art: "tree",
    isShown: mayWrite,
  },
  {
    title: "Solve a position",
    text: "Have the cluster prove who wins, and in exactly how many plies.",
    href: "#/jobs/new/analyse",
    art: "colours",
    isShown: mayWrite,
  },
];
