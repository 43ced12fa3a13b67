// Loaded into a service. On SIGUSR2 its time of day steps back an hour, and its timers go on as they were.
const RealDate = Date;
let offset = 0;

globalThis.Date = class extends RealDate {
  constructor(...values) {
    super(...(values.length > 0 ? values : [Date.now()]));
  }

  static now() {
    return RealDate.now() + offset;
  }
};

process.on('SIGUSR2', () => {
  offset -= 3_600_000;
  console.log('the clock stepped back');
});
