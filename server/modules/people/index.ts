export { actorForUser, shellActor } from "./actors";
export { checkPassword } from "./passwords";
export { findOwner } from "./setup-link";
