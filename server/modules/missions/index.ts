export { zipLandedCode } from "./code";
export { startWorker, type Worker } from "./worker";
