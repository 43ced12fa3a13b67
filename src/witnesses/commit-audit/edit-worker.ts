import { parentPort, workerData } from 'node:worker_threads';
import { kindsOfEdit } from '../../audit/edits.js';

parentPort?.postMessage(kindsOfEdit(workerData));
