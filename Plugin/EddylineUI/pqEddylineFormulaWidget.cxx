#include "pqEddylineFormulaWidget.h"

#include "Results.h"

#include <pqApplicationCore.h>
#include <pqPipelineFilter.h>
#include <pqServerManagerModel.h>
#include <vtkPVXMLElement.h>
#include <vtkSMProperty.h>

#include <QComboBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QVBoxLayout>

pqEddylineFormulaWidget::pqEddylineFormulaWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                                 QWidget* parent)
    : pqPropertyWidget(proxy, parent) {
  auto* editor = new QPlainTextEdit(this);
  editor->setObjectName("Editor");
  editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  editor->setLineWrapMode(QPlainTextEdit::NoWrap);
  editor->setTabChangesFocus(true);
  editor->setPlaceholderText("name = formula");
  editor->setFixedHeight(10 * editor->fontMetrics().lineSpacing());
  this->addPropertyLink(editor, "plainText", SIGNAL(textChanged()), property);

  auto* ready = new QComboBox(this);
  ready->setObjectName("ReadyFormulas");
  ready->addItem("Add a ready formula");
  for (unsigned i = 0; i < property->GetHints()->GetNumberOfNestedElements(); ++i)
    if (vtkPVXMLElement* hint = property->GetHints()->GetNestedElement(i);
        qstrcmp(hint->GetName(), "Formula") == 0)
      ready->addItem(hint->GetAttribute("name"), hint->GetCharacterData());
  connect(ready, qOverload<int>(&QComboBox::activated), this, [this, ready, editor](int row) {
    const QString formula = ready->itemData(row).toString();
    if (formula.contains("_u") && !editor->toPlainText().contains("_u ="))
      editor->appendPlainText(this->velocityLine());
    if (row > 0)
      editor->appendPlainText(formula);
    ready->setCurrentIndex(0);
  });

  this->setShowLabel(false);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(editor);
  column->addWidget(ready);
}

QString pqEddylineFormulaWidget::velocityLine() const {
  auto* filter =
      pqApplicationCore::instance()->getServerManagerModel()->findItem<pqPipelineFilter*>(
          this->proxy());
  QStringList names;
  for (const std::string& name : eddyline::VelocityAt(filter->getAnyInput()).names)
    names << '"' + QString::fromStdString(name).replace('\\', "\\\\").replace('"', "\\\"") + '"';
  return "_u = " + (names.size() > 1 ? "vector(" + names.join(", ") + ")"
                                     : names.value(0, "velocity  # Your array."));
}
