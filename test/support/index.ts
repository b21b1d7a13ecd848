// Importing this starts the shared cluster. A test that needs none imports single files instead.
export { eventually } from '../../fixtures/cluster/eventually.ts'
export { atEnd, scratchFolder, unique } from './cleanup.ts'
export * from './cluster.ts'
export * from './connect.ts'
export * from './home.ts'
export * from './lumovi.ts'
export * from './relay.ts'
export * from './reviewer.ts'
