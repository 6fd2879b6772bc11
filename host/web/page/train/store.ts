// Keeps the one training run of this browser in IndexedDB, so that it outlasts a reload.

import type { Progress, TrainFields } from "../shapes.js";

export interface Baseline {
  name: string;
  fitness: number;
}

export interface Sample {
  generation: number;
  /** The agent files of some of its candidates. */
  files: string[];
}

export interface StoredRun {
  fields: TrainFields;
  /** The library's checkpoint. */
  saved: string;
  progress: Progress;
  sample: Sample;
  seconds: number;
  baselines?: Baseline[];
}

const [STORE, KEY] = ["runs", "latest"];

let database: Promise<IDBDatabase> | undefined;

async function transact<T>(
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => IDBRequest<T>,
) {
  database ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("lanefall", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const transaction = (await database).transaction(STORE, mode);
  const request = work(transaction.objectStore(STORE));
  return new Promise<T>((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const readRun = () => transact<StoredRun | undefined>("readonly", (store) => store.get(KEY));
export const writeRun = (run: StoredRun) => transact("readwrite", (store) => store.put(run, KEY));
