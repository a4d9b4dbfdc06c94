// Serves Medplum's router on loopback. The router searches, versions and checks If-Match; this adds only HTTP,
// next links, a bearer token, and a log of requests. Each first path segment is a FHIR server of its own.
import { createServer } from 'node:http';
import { getStatus, indexSearchParameterBundle, indexStructureDefinitionBundle } from '@medplum/core';
import { readJson } from '@medplum/definitions';
import { FhirRouter, MemoryRepository } from '@medplum/fhir-router';

indexStructureDefinitionBundle(readJson('fhir/r4/profiles-types.json'));
indexStructureDefinitionBundle(readJson('fhir/r4/profiles-resources.json'));
indexSearchParameterBundle(readJson('fhir/r4/search-parameters.json'));
const router = new FhirRouter();
const clinics = new Map();

async function answer(request) {
  const url = new URL(request.url, `http://${request.headers.host}`);
  const [, name, ...path] = url.pathname.split('/');
  if (!clinics.has(name)) clinics.set(name, { repo: new MemoryRepository(), log: [] });
  const { repo, log } = clinics.get(name);
  const text = Buffer.concat(await request.toArray()).toString();
  const body = text ? JSON.parse(text) : undefined;
  if (request.headers.authorization !== 'Bearer test-token') return [401, {}];
  if (path[0] === '_log') return [200, log.splice(0)];
  if (path[0] === '_seed') return [200, await Promise.all(body.map((resource) => repo.createResource(resource)))];

  const { method, headers } = request;
  const call = { method, headers, body, url: path.join('/') + url.search, pathname: '', params: {}, query: {} };
  const [outcome, resource] = await router.handleRequest(call, repo);
  log.push({ method, url: decodeURIComponent(call.url), found: resource?.entry?.length ?? 0 });
  const next = Number(url.searchParams.get('_offset') ?? 0) + (resource?.entry?.length ?? 0);
  if (resource?.type === 'searchset' && next < resource.total) {
    url.searchParams.set('_offset', next);
    resource.link = [{ relation: 'next', url: url.href }];
  }
  return [getStatus(outcome), resource ?? outcome];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request);
  const version = body.meta?.versionId ? { ETag: `W/"${body.meta.versionId}"` } : {};
  response.writeHead(status, { 'Content-Type': 'application/fhir+json', ...version }).end(JSON.stringify(body));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
