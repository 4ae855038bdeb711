globalThis.awaited = await "awaited";
