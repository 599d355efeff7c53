name: Plan and build
phases:
  - id: plan
    work: { pattern: write-plan, agent: planner }
    gate: plan-exists
  - id: approve
    gate: approval
  - id: build
    work: { pattern: follow-plan, agent: developer }
    gate: all-landed
