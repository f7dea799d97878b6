// The audio context's time that is leaving the speakers.

export const wallTime = () => performance.now() / 1000;

/** The stamp is the smoother, but not every browser's has the latency. */
function byStamp(context) {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  const stamped = performanceTime ? contextTime + wallTime() - performanceTime / 1000 : Infinity;
  return Math.min(stamped, context.currentTime - (context.outputLatency ?? 0));
}

/** In Firefox, any one reading of the latency or of the stamp can deadlock with PulseAudio, and freeze the tab for good. */
export const tellsLatency = !/X11.*Firefox/.test(navigator.userAgent);

export const heardTime = tellsLatency ? byStamp : (context) => context.currentTime;
