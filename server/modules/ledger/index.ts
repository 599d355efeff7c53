export { budgetTopic, settleAbandoned, totalsOf } from "./entries";
export { Gateway } from "./gateway";
export { makeTestCall, TEST_CALL_TIMEOUT_MS } from "./test-call";
