import { cache } from "react";
import { Project } from "@/components/projects/project";
import { orNotFound, signedInApi } from "@/server/api/web-pages";

type Props = { params: Promise<{ id: string }> };

const load = cache(async (id: string) => orNotFound((await signedInApi()).projects.get({ id })));

export async function generateMetadata({ params }: Props) {
  return { title: (await load((await params).id)).name };
}

export default async function ProjectPage({ params }: Props) {
  return <Project initial={await load((await params).id)} />;
}
