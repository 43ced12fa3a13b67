import { parentPort } from 'node:worker_threads';
import { type Edit, kindsOfEdit } from './edits.js';

parentPort?.on('message', (edit: Edit) => parentPort?.postMessage(kindsOfEdit(edit)));
