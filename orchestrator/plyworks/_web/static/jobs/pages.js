// What this folder adds to the shell.

export const links = [];
export const pages = [];
export const styles = [];
export const tiles = [];
