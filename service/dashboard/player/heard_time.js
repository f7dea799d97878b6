// The audio context's time that is leaving the speakers.

export const wallTime = () => performance.now() / 1000;

/** The stamp is the smoother, but not every browser's has the latency. */
function byStamp(context) {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  const stamped = performanceTime ? contextTime + wallTime() - performanceTime / 1000 : Infinity;
  return Math.min(stamped, context.currentTime - (context.outputLatency ?? 0));
}

const FIRST_WAIT_S = 0.25;
const UNREAD = { latency: 0, due: 0, wait: FIRST_WAIT_S };
let known = UNREAD;
navigator.mediaDevices?.addEventListener("devicechange", () => (known = { ...UNREAD, latency: known.latency }));

/**
 * In Firefox, a reading of the latency or of the stamp can deadlock with PulseAudio, which freezes the tab for good.
 * With a reading for every frame, that happens within minutes. So each wait for the next is twice as long as the last.
 */
function byRareReadings(context) {
  const now = context.currentTime;
  if (now >= known.due) known = { latency: context.outputLatency, due: now + known.wait, wait: 2 * known.wait };
  return now - known.latency;
}

export const heardTime = navigator.userAgent.includes("Firefox") ? byRareReadings : byStamp;
