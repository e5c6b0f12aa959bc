import pMap from 'p-map';
import { StoreUnavailable } from '../errors.ts';
import { Doubts } from './doubts.ts';
import { failureCode, plainCode } from './failure-code.ts';
import type { Found, ObjectStore, Place } from './object-store.ts';
import { inPages, isPlainPath, pageSize, withoutOverlap } from './places.ts';
import { searchByPrefix, type Listing, type ListRequest } from './prefix-search.ts';
import type { S3Address } from './s3-address.ts';
import { isRefusal, S3Calls } from './s3-calls.ts';

interface FoundInBucket extends Found {
  readonly kind: 'version' | 'marker' | 'upload';
  /** Of the version, or of the upload. */
  readonly id: string | undefined;
}

const maxKeyBytes = 1024;
const concurrency = 4;
const itemsWorthTwoCalls = 100;
/** Errors for one key of a batch that say nothing about that key. */
const passing = new Set(['InternalError', 'ServiceUnavailable', 'SlowDown', 'OperationAborted', 'RequestTimeout']);
const alreadyGone = new Set(['NoSuchKey', 'NoSuchVersion', 'NoSuchUpload']);

/** Objects in a bucket of S3, or of a server that speaks its protocol. */
export class S3Store implements ObjectStore<FoundInBucket> {
  readonly listable = true;
  readonly #name: string;
  readonly #bucket: string;
  readonly #root: string;
  readonly #calls: S3Calls;

  constructor(name: string, address: S3Address, maxConnections: number) {
    this.#name = name;
    this.#bucket = address.bucket;
    this.#root = address.root;
    this.#calls = new S3Calls(address, maxConnections);
  }

  contains(place: Place): boolean {
    // Listings and deletes travel as XML, which cannot carry every character.
    const survivesXml = !/[\p{Cc}\uFFFE\uFFFF]/u.test(place.name);
    return isPlainPath(place) && survivesXml && Buffer.byteLength(this.#root + place.name) <= maxKeyBytes;
  }

  async ping(): Promise<void> {
    const request = { Bucket: this.#bucket, Prefix: this.#root, Delimiter: '/', MaxKeys: 1 };
    await this.#calls.send((s3, options) => s3.listObjectVersions(request, options)).catch(this.#failed('versions'));
  }

  async *find(places: readonly Place[]): AsyncGenerator<FoundInBucket[]> {
    const doubts = new Doubts(this.#name);
    yield* inPages(this.#search(withoutOverlap(doubts.addressable(places, this))));
    doubts.raise();
  }

  async purge(items: readonly FoundInBucket[]): Promise<void> {
    const doubts = new Doubts(this.#name);
    const { upload = [], version = [], marker = [] } = Object.groupBy(items, ({ kind }) => kind);
    await pMap(upload, (item) => this.#abort(item, doubts), { concurrency });
    await this.#delete(version, doubts);
    // Taking the marker off a version that could not be deleted would bring the object back into view.
    await this.#delete(
      marker.filter(({ key }) => !doubts.has(key)),
      doubts,
    );
    doubts.raise();
  }

  close(): void {
    this.#calls.close();
  }

  /** Uploads come first, so that one which is completed meanwhile is seen as a version. */
  async *#search(places: readonly Place[]): AsyncGenerator<readonly FoundInBucket[]> {
    yield* searchByPrefix(places, (request) => this.#listUploads(request));
    yield* searchByPrefix(places, (request) => this.#listVersions(request));
  }

  async #listVersions(request: ListRequest): Promise<Listing<FoundInBucket>> {
    const input = {
      ...this.#listInput(request),
      VersionIdMarker: request.after?.id,
      Delimiter: request.exact ? '/' : undefined,
    };
    const page = await this.#calls
      .send((s3, options) => s3.listObjectVersions(input, options))
      .catch(this.#failed('versions'));
    const items = [
      ...(page.Versions ?? []).map(({ Key, VersionId }) => this.#found('version', Key, VersionId)),
      ...(page.DeleteMarkers ?? []).map(({ Key, VersionId }) => this.#found('marker', Key, VersionId)),
    ];
    return page.IsTruncated
      ? this.#cutShort(request, items, page.NextKeyMarker, page.NextVersionIdMarker)
      : { items, next: undefined };
  }

  async #listUploads(request: ListRequest): Promise<Listing<FoundInBucket>> {
    const input = { ...this.#listInput(request), UploadIdMarker: request.after?.id };
    const page = await this.#calls
      .send((s3, options) => s3.listMultipartUploads(input, options))
      .catch(this.#failed('uploads'));
    const items = (page.Uploads ?? []).map(({ Key, UploadId }) => this.#found('upload', Key, UploadId));
    return page.IsTruncated
      ? this.#cutShort(request, items, page.NextKeyMarker, page.NextUploadIdMarker)
      : { items, next: undefined };
  }

  #listInput({ prefix, after }: ListRequest): { Bucket: string; Prefix: string; KeyMarker: string | undefined } {
    const KeyMarker = after?.key === undefined ? undefined : this.#root + after.key;
    return { Bucket: this.#bucket, Prefix: this.#root + prefix, KeyMarker };
  }

  #cutShort({ after }: ListRequest, items: FoundInBucket[], fullKey?: string, id?: string): Listing<FoundInBucket> {
    const key = fullKey?.slice(this.#root.length);
    if (key === after?.key && id === after?.id) throw new StoreUnavailable(this.#name, 'a listing does not advance');
    return { items, next: { key, id } };
  }

  #found(kind: FoundInBucket['kind'], fullKey: string | undefined, id: string | undefined): FoundInBucket {
    if (!fullKey?.startsWith(this.#root)) throw new StoreUnavailable(this.#name, 'a listing strayed from its prefix');
    return { kind, key: fullKey.slice(this.#root.length), id };
  }

  /** Two calls at a time stay within S3's rate for one prefix. A key's versions never go in both. */
  async #delete(items: readonly FoundInBucket[], doubts: Doubts): Promise<void> {
    const byKey = [...Map.groupBy(items, ({ key }) => key).values()];
    const middle = items.length > itemsWorthTwoCalls ? Math.ceil(byKey.length / 2) : byKey.length;
    const halves = [byKey.slice(0, middle), byKey.slice(middle)].map((half) => this.#deleteInTurn(half.flat(), doubts));
    // A failure waits for the other half, so that nothing is deleted after the purge has ended.
    await Promise.allSettled(halves);
    await Promise.all(halves);
  }

  async #deleteInTurn(items: readonly FoundInBucket[], doubts: Doubts): Promise<void> {
    for (let start = 0; start < items.length; start += pageSize) {
      const batch = items.slice(start, start + pageSize);
      const Objects = batch.map(({ key, id }) => ({ Key: this.#root + key, VersionId: id }));
      const answer = await this.#calls
        .send((s3, options) => s3.deleteObjects({ Bucket: this.#bucket, Delete: { Objects, Quiet: true } }, options))
        .catch(this.#refused(batch, doubts));
      for (const { Key = '', Code } of answer?.Errors ?? []) {
        const code = plainCode(Code);
        if (passing.has(code)) throw new StoreUnavailable(this.#name, code);
        if (!alreadyGone.has(code)) doubts.add(Key.slice(this.#root.length), refusal(code));
      }
    }
  }

  async #abort(upload: FoundInBucket, doubts: Doubts): Promise<void> {
    const input = { Bucket: this.#bucket, Key: this.#root + upload.key, UploadId: upload.id };
    await this.#calls
      .send((s3, options) => s3.abortMultipartUpload(input, options))
      .catch(this.#refused([upload], doubts));
  }

  #refused(items: readonly Found[], doubts: Doubts): (error: unknown) => undefined {
    return (error) => {
      const code = failureCode(error);
      if (code === 'NoSuchUpload') return;
      if (!isRefusal(error)) throw new StoreUnavailable(this.#name, code);
      for (const { key } of items) doubts.add(key, refusal(code));
    };
  }

  #failed(listing: 'versions' | 'uploads'): (error: unknown) => never {
    const permission = listing === 'versions' ? 's3:ListBucketVersions' : 's3:ListBucketMultipartUploads';
    return (error) => {
      const code = failureCode(error);
      throw new StoreUnavailable(this.#name, isRefusal(error) ? `${code}; Quietus needs ${permission}` : code);
    };
  }
}

function refusal(code: string): string {
  return `the server refused (${code}), because of an object lock or a missing permission`;
}
