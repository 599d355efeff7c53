import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { Problem } from "./errors";

export interface Secrets {
  /** The team is authenticated with the text, so a value copied to another team's row does not open. */
  encrypt(teamId: string, text: string): string;
  decrypt(teamId: string, sealed: string): string;
  /** The secret with which next-auth signs its CSRF tokens. */
  authSecret: string;
}

const FORMAT = "v1";

function readMasterKey(dataDir: string): Buffer {
  const file = path.join(dataDir, "master.key");
  if (!fs.existsSync(file)) {
    fs.writeFileSync(`${file}.new`, randomBytes(32).toString("hex"), { mode: 0o600, flush: true });
    fs.renameSync(`${file}.new`, file);
  }
  return Buffer.from(fs.readFileSync(file, "utf8").trim(), "hex");
}

export function openSecrets(dataDir: string): Secrets {
  const master = readMasterKey(dataDir);
  const derive = (purpose: string) => Buffer.from(hkdfSync("sha256", master, "", purpose, 32));
  const key = derive("stored secrets");

  return {
    authSecret: derive("sign-in").toString("base64url"),
    encrypt(teamId, text) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(teamId));
      const body = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
      return `${FORMAT}.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url")}`;
    },
    decrypt(teamId, sealed) {
      const bytes = Buffer.from(sealed.slice(FORMAT.length + 1), "base64url");
      try {
        const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, 12));
        decipher.setAAD(Buffer.from(teamId)).setAuthTag(bytes.subarray(12, 28));
        return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString("utf8");
      } catch (cause) {
        const advice = "Restore master.key in the data folder, or enter the secret again.";
        throw new Problem("invalid", `A stored secret does not open with this master key. ${advice}`, {
          cause,
        });
      }
    },
  };
}
