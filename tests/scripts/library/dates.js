// Date. The output is the same in every time zone.
const attempt = run => { try { console.log(String(run())); } catch (error) { console.log(String(error)); } };
const fields = date => [date.getFullYear(), date.getMonth(), date.getDate(), date.getHours(), date.getMinutes(), date.getSeconds()];

for (const text of [
  "2024", "2024-02", "2024-02-30", "2024-13-01", "2024-02-29T24:00Z", "2024-02-29T24:01Z", "2024-02-29T12:30:15.12345+05:30",
  "-000001-01-01T00:00:00Z", "-000000-01-01T00:00:00Z", "+275760-09-13T00:00:00.000Z", "+275760-09-13T00:00:00.001Z",
  "Thu, 01 Jan 1970 00:00:00 GMT", "Tue Mar 05 2024 10:00:00 GMT-0800 (Pacific (nested) Time)", "5 March 2024 3:04 PM EST",
  "2024-03-05 10:00:00.5Z", "2024-03-05 10:00 +01:00", "12/25/95 UTC", "05-Mar-2024 10:00 UTC+2", "", "soon", "March", "1 2 x",
]) attempt(() => new Date(text).toJSON());
for (const text of ["2024-03-05T10:20", "March 5, 2024", "3/5/2024 12:01:02 am", "2024/3/5", "2024-3-5", "Mar 2024"]) attempt(() => fields(new Date(text)));

attempt(() => [Date.UTC(99), Date.UTC(2024, 14, -3, 25), Date.UTC(), Date.UTC(1e9)]);
attempt(() => [new Date(-1e14).toUTCString(), new Date(-8.64e15).toISOString(), new Date(951782400000).getUTCDay()]);
const date = new Date(2024, 0, 31, 15, 4, 5);
attempt(() => [date.toLocaleString(), date.toDateString(), Date.parse(date) === +date, typeof (date + 1), date - date]);
date.setMonth(1);
date.setMinutes(61, -1);
attempt(() => fields(date));
date.setDate(NaN);
attempt(() => [String(date), date.getDay(), date.setHours(1), date.setUTCFullYear(1971)]);
attempt(() => new Date(NaN).toISOString());
attempt(() => Date.prototype.getTime.call({}));
