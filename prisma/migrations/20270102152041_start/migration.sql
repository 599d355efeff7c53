-- CreateEnum
CREATE TYPE "SandboxKind" AS ENUM ('bubblewrap', 'landstrip');

-- CreateEnum
CREATE TYPE "MissionStatus" AS ENUM ('running', 'awaiting_approval', 'paused', 'halted', 'completed', 'cancelled');

-- CreateEnum
CREATE TYPE "TaskStatus" AS ENUM ('pending', 'running', 'queued', 'waiting', 'failed', 'landed', 'done', 'cancelled');

-- CreateEnum
CREATE TYPE "Yield" AS ENUM ('document', 'change');

-- CreateEnum
CREATE TYPE "Role" AS ENUM ('owner');

-- CreateEnum
CREATE TYPE "Origin" AS ENUM ('url', 'path', 'hosted');

-- CreateTable
CREATE TABLE "Installation" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "sandbox" "SandboxKind",
    "hostLoopback" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Mission" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "parentId" TEXT,
    "title" TEXT NOT NULL,
    "goal" TEXT NOT NULL,
    "workflow" JSONB NOT NULL,
    "phase" INTEGER NOT NULL DEFAULT 0,
    "status" "MissionStatus" NOT NULL DEFAULT 'running',
    "haltReason" TEXT,
    "targetBranch" TEXT NOT NULL,
    "startBranch" TEXT NOT NULL,
    "options" JSONB NOT NULL,
    "encryptedKey" TEXT,
    "budgetMicros" BIGINT NOT NULL,
    "plan" JSONB,
    "approvedAt" TIMESTAMP(3),
    "lastEvent" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finishedAt" TIMESTAMP(3),

    CONSTRAINT "Mission_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "missionId" TEXT NOT NULL,
    "phase" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "agent" TEXT NOT NULL,
    "yields" "Yield" NOT NULL,
    "title" TEXT NOT NULL,
    "brief" JSONB NOT NULL,
    "dependsOn" TEXT[],
    "status" "TaskStatus" NOT NULL DEFAULT 'pending',
    "waitingFor" TEXT,
    "reason" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "conflicts" INTEGER NOT NULL DEFAULT 0,
    "faults" INTEGER NOT NULL DEFAULT 0,
    "queuedAt" TIMESTAMP(3),
    "pushed" TEXT[],
    "commit" TEXT,

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Attempt" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "feedback" TEXT,
    "base" TEXT,
    "tree" TEXT,
    "pack" BYTEA,
    "conflicts" JSONB NOT NULL DEFAULT '[]',
    "summary" TEXT,
    "output" TEXT,
    "asked" TEXT[],
    "accepted" TEXT[],
    "startedAt" TIMESTAMP(3),

    CONSTRAINT "Attempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Turn" (
    "teamId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,
    "index" INTEGER NOT NULL,
    "attempt" INTEGER NOT NULL,
    "content" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Turn_pkey" PRIMARY KEY ("teamId","taskId","index")
);

-- CreateTable
CREATE TABLE "CheckRun" (
    "id" SERIAL NOT NULL,
    "teamId" TEXT NOT NULL,
    "attemptId" TEXT NOT NULL,
    "tree" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "command" TEXT NOT NULL,
    "withBaseScripts" BOOLEAN NOT NULL,
    "exitCode" INTEGER NOT NULL,
    "timedOut" BOOLEAN NOT NULL,
    "testsPassed" INTEGER,
    "output" TEXT NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "CheckRun_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Event" (
    "teamId" TEXT NOT NULL,
    "missionId" TEXT NOT NULL,
    "sequence" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "taskKey" TEXT,
    "taskId" TEXT,
    "detail" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("teamId","missionId","sequence")
);

-- CreateTable
CREATE TABLE "Lease" (
    "key" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "missionId" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "ModelConnection" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "model" JSONB NOT NULL,
    "encryptedKey" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "ModelConnection_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LedgerEntry" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "missionId" TEXT,
    "taskId" TEXT,
    "model" TEXT NOT NULL,
    "reservedMicros" BIGINT NOT NULL,
    "settledMicros" BIGINT,
    "inputTokens" INTEGER,
    "cacheReadTokens" INTEGER,
    "cacheWriteTokens" INTEGER,
    "outputTokens" INTEGER,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "settledAt" TIMESTAMP(3),

    CONSTRAINT "LedgerEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Team" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Team_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" TIMESTAMP(3),
    "passwordHash" TEXT,
    "tries" INTEGER NOT NULL DEFAULT 0,
    "lastTryAt" TIMESTAMP(3),
    "isOperator" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "sessionToken" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "expires" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("sessionToken")
);

-- CreateTable
CREATE TABLE "Membership" (
    "teamId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "role" "Role" NOT NULL,

    CONSTRAINT "Membership_pkey" PRIMARY KEY ("teamId","userId")
);

-- CreateTable
CREATE TABLE "SetupLink" (
    "tokenHash" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "SetupLink_pkey" PRIMARY KEY ("tokenHash")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "userId" TEXT,
    "action" TEXT NOT NULL,
    "subjects" TEXT[],
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Project" (
    "id" TEXT NOT NULL,
    "teamId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "origin" "Origin" NOT NULL,
    "location" TEXT,
    "encryptedLogin" TEXT,
    "defaultBranch" TEXT NOT NULL,
    "targetBranch" TEXT,
    "inspection" JSONB NOT NULL,
    "commands" JSONB NOT NULL DEFAULT '{}',
    "commandsEditedAt" TIMESTAMP(3),
    "isDemo" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Project_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "HostedBranch" (
    "teamId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "commit" TEXT NOT NULL,

    CONSTRAINT "HostedBranch_pkey" PRIMARY KEY ("teamId","projectId","name")
);

-- CreateTable
CREATE TABLE "HostedPack" (
    "id" SERIAL NOT NULL,
    "teamId" TEXT NOT NULL,
    "projectId" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "pack" BYTEA NOT NULL,

    CONSTRAINT "HostedPack_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Mission_teamId_createdAt_idx" ON "Mission"("teamId", "createdAt");

-- CreateIndex
CREATE INDEX "Mission_teamId_projectId_idx" ON "Mission"("teamId", "projectId");

-- CreateIndex
CREATE UNIQUE INDEX "Mission_teamId_id_key" ON "Mission"("teamId", "id");

-- CreateIndex
CREATE INDEX "Task_status_idx" ON "Task"("status");

-- CreateIndex
CREATE UNIQUE INDEX "Task_teamId_id_key" ON "Task"("teamId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Task_teamId_missionId_phase_key_key" ON "Task"("teamId", "missionId", "phase", "key");

-- CreateIndex
CREATE UNIQUE INDEX "Attempt_teamId_id_key" ON "Attempt"("teamId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Attempt_teamId_taskId_number_key" ON "Attempt"("teamId", "taskId", "number");

-- CreateIndex
CREATE INDEX "CheckRun_teamId_attemptId_idx" ON "CheckRun"("teamId", "attemptId");

-- CreateIndex
CREATE INDEX "CheckRun_teamId_tree_idx" ON "CheckRun"("teamId", "tree");

-- CreateIndex
CREATE INDEX "Lease_teamId_missionId_idx" ON "Lease"("teamId", "missionId");

-- CreateIndex
CREATE INDEX "ModelConnection_teamId_idx" ON "ModelConnection"("teamId");

-- CreateIndex
CREATE INDEX "LedgerEntry_teamId_missionId_idx" ON "LedgerEntry"("teamId", "missionId");

-- CreateIndex
CREATE INDEX "LedgerEntry_teamId_taskId_idx" ON "LedgerEntry"("teamId", "taskId");

-- CreateIndex
CREATE INDEX "LedgerEntry_settledAt_idx" ON "LedgerEntry"("settledAt");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Membership_userId_idx" ON "Membership"("userId");

-- CreateIndex
CREATE INDEX "AuditEntry_teamId_createdAt_idx" ON "AuditEntry"("teamId", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Project_teamId_id_key" ON "Project"("teamId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Project_teamId_location_key" ON "Project"("teamId", "location");

-- CreateIndex
CREATE INDEX "HostedPack_teamId_projectId_idx" ON "HostedPack"("teamId", "projectId");

-- AddForeignKey
ALTER TABLE "Mission" ADD CONSTRAINT "Mission_teamId_projectId_fkey" FOREIGN KEY ("teamId", "projectId") REFERENCES "Project"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Mission" ADD CONSTRAINT "Mission_teamId_parentId_fkey" FOREIGN KEY ("teamId", "parentId") REFERENCES "Mission"("teamId", "id") ON DELETE NO ACTION ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Task" ADD CONSTRAINT "Task_teamId_missionId_fkey" FOREIGN KEY ("teamId", "missionId") REFERENCES "Mission"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attempt" ADD CONSTRAINT "Attempt_teamId_taskId_fkey" FOREIGN KEY ("teamId", "taskId") REFERENCES "Task"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Turn" ADD CONSTRAINT "Turn_teamId_taskId_fkey" FOREIGN KEY ("teamId", "taskId") REFERENCES "Task"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CheckRun" ADD CONSTRAINT "CheckRun_teamId_attemptId_fkey" FOREIGN KEY ("teamId", "attemptId") REFERENCES "Attempt"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Event" ADD CONSTRAINT "Event_teamId_missionId_fkey" FOREIGN KEY ("teamId", "missionId") REFERENCES "Mission"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Lease" ADD CONSTRAINT "Lease_teamId_missionId_fkey" FOREIGN KEY ("teamId", "missionId") REFERENCES "Mission"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ModelConnection" ADD CONSTRAINT "ModelConnection_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LedgerEntry" ADD CONSTRAINT "LedgerEntry_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LedgerEntry" ADD CONSTRAINT "LedgerEntry_teamId_missionId_fkey" FOREIGN KEY ("teamId", "missionId") REFERENCES "Mission"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "LedgerEntry" ADD CONSTRAINT "LedgerEntry_teamId_taskId_fkey" FOREIGN KEY ("teamId", "taskId") REFERENCES "Task"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Membership" ADD CONSTRAINT "Membership_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Membership" ADD CONSTRAINT "Membership_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AuditEntry" ADD CONSTRAINT "AuditEntry_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Project" ADD CONSTRAINT "Project_teamId_fkey" FOREIGN KEY ("teamId") REFERENCES "Team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "HostedBranch" ADD CONSTRAINT "HostedBranch_teamId_projectId_fkey" FOREIGN KEY ("teamId", "projectId") REFERENCES "Project"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "HostedPack" ADD CONSTRAINT "HostedPack_teamId_projectId_fkey" FOREIGN KEY ("teamId", "projectId") REFERENCES "Project"("teamId", "id") ON DELETE CASCADE ON UPDATE CASCADE;
