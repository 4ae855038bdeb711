try { require("./cycle.mjs"); } catch (error) { console.log(error.code); }
