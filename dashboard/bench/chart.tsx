import { BarController, BarElement, CategoryScale, Chart, LinearScale, type Plugin } from 'chart.js';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { LoopScore, Report } from '../../schemas/bench.js';
import { percent } from '../lib/format.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale);

const CAP = 7;

export function rateText({
  accepted_done,
  false_done_rate,
  false_done_rate_interval: { low, high },
}: LoopScore): string {
  if (accepted_done === 0) return 'No claim was accepted, so there is no rate';
  return `${percent(false_done_rate)} (95% interval ${percent(low)} to ${percent(high)})`;
}

/** Chart.js has no error bars of its own. */
function intervals(loops: LoopScore[], colour: string, family: string): Plugin<'bar'> {
  return {
    id: 'intervals',
    afterDatasetsDraw({ ctx, scales: { x: across, y: up } }): void {
      if (!across || !up) return;
      ctx.save();
      Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5, textAlign: 'center' });
      ctx.font = `600 13px ${family}`;
      for (const [index, { accepted_done, false_done_rate, false_done_rate_interval: interval }] of loops.entries()) {
        const x = across.getPixelForValue(index);
        if (accepted_done === 0) {
          ctx.fillText('no claims', x, up.bottom - CAP);
          continue;
        }
        const [low, high] = [up.getPixelForValue(interval.low), up.getPixelForValue(interval.high)];
        ctx.stroke(new Path2D(`M${x} ${low}V${high}m${-CAP} 0h${2 * CAP}M${x - CAP} ${low}h${2 * CAP}`));
        // No grid line runs through the label.
        ctx.clearRect(x - 4 * CAP, high - 3 * CAP, 8 * CAP, 2.5 * CAP);
        ctx.fillText(percent(false_done_rate), x, high - CAP);
      }
      ctx.restore();
    },
  };
}

function draw(canvas: HTMLCanvasElement, loops: LoopScore[]): Chart {
  const style = getComputedStyle(canvas);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  const ticks = { color: colour('muted'), font: { family: style.fontFamily, size: 12 } };
  return new Chart(canvas, {
    type: 'bar',
    data: {
      labels: ['Naive loop', 'Gated loop'],
      datasets: [
        {
          data: loops.map((loop) => loop.false_done_rate),
          backgroundColor: [colour('naive'), colour('gated')],
          borderRadius: 4,
          maxBarThickness: 84,
          minBarLength: 2,
        },
      ],
    },
    options: {
      animation: false,
      events: [],
      maintainAspectRatio: false,
      layout: { padding: { top: 22 } },
      scales: {
        x: { ticks, grid: { display: false }, border: { color: colour('line') } },
        y: {
          min: 0,
          max: 1,
          ticks: { ...ticks, stepSize: 0.25, callback: (value) => percent(Number(value)) },
          grid: { color: colour('line') },
          border: { display: false },
        },
      },
    },
    plugins: [intervals(loops, colour('text'), style.fontFamily)],
  });
}

export function RateChart({ report: { naive, gated } }: { report: Report }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    let chart = draw(element, [naive, gated]);
    scheme.onchange = (): void => {
      chart.destroy();
      chart = draw(element, [naive, gated]);
    };
    return () => {
      scheme.onchange = null;
      chart.destroy();
    };
  }, [naive, gated]);

  return (
    <figure>
      <figcaption>Accepted claims that were false, with 95% intervals</figcaption>
      <div class="chart" role="img" aria-label={`Naive loop: ${rateText(naive)}. Gated loop: ${rateText(gated)}.`}>
        <canvas ref={canvas} />
      </div>
    </figure>
  );
}
