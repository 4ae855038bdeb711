const whole = ["all of it"];
export { whole as "module.exports" };
